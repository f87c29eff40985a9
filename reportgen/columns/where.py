from reportgen.read.values.where import *  # noqa: F403
