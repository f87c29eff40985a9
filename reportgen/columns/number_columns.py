from reportgen.read.values.numbers import *  # noqa: F403
