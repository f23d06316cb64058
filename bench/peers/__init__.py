"""Other tools, timed where they do the same work. Each runs on loopback with its telemetry off."""

from . import label_studio, llmbo, phoenix

MEASURES = {"label-studio": label_studio.measure, "phoenix": phoenix.measure, "llmbo": llmbo.measure}
