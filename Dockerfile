# One image for a cluster's head, its workers and the service. CUDA comes with the torch wheel, so a GPU node needs
# only NVIDIA's driver and container toolkit.
FROM python:3.11-slim-bookworm

# KubeRay's health probes call wget; torch's Triton kernels call a compiler on first use.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ wget \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir "uv>=0.14,<0.15"

# GKE mounts NVIDIA's driver under /usr/local/nvidia, and leaves it to the image to look there.
# RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO hides the GPUs from tasks and replicas that claimed none.
ENV UV_PROJECT_ENVIRONMENT=/opt/firstread \
    UV_NO_CACHE=1 \
    PATH=/opt/firstread/bin:$PATH:/usr/local/nvidia/bin \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO=1 \
    RAY_USAGE_STATS_ENABLED=0

# The dependencies are a layer of their own, so a change to the code rebuilds in seconds.
WORKDIR /src
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-project
COPY . .
# KubeRay starts Ray in a login shell, where Debian resets PATH.
RUN uv sync --locked --no-dev --no-editable \
    && ln -s /opt/firstread/bin/ray /opt/firstread/bin/firstread /usr/local/bin/ \
    && useradd --create-home --uid 1000 firstread

USER 1000
WORKDIR /home/firstread
CMD ["firstread", "--help"]
