"""Which statistics a spec asks for, computed in passes over chunks of rows."""
