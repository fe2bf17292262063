"""The HTTP service: a FastAPI app, the hosts that answer for it, their Ray Serve deployments, and the viewer."""
