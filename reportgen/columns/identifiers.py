from reportgen.read.values.identifiers import *  # noqa: F403
