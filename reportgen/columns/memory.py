from reportgen.read.memory import *  # noqa: F403
