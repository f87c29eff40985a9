from reportgen.read.values.categories import *  # noqa: F403
