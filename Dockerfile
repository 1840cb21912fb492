# Any image whose python3 is 3.11 or later, with venv, will do.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# For the compiled modules. On a base without apt they stay plain Python, which is slower.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev python3-dev \
    || echo "Building with no compiler."
RUN python3 -m venv /opt/venv
COPY requirements/runtime.txt /src/requirements/
RUN /opt/venv/bin/pip install --no-cache-dir -r /src/requirements/runtime.txt
COPY . /src
RUN /opt/venv/bin/pip install --no-cache-dir --no-deps /src

FROM ${BASE}
COPY --from=build /opt/venv /opt/venv
# On this address the service starts only with TPU_PARTITIONER_TOKEN, TPU_PARTITIONER_TOKEN_FILE
# or TPU_PARTITIONER_ALLOW_ANONYMOUS=true.
ENV PATH=/opt/venv/bin:$PATH TPU_PARTITIONER_HOST=0.0.0.0 TPU_PARTITIONER_PORT=8000
USER 10001:10001
EXPOSE 8000
# http.client, because urllib would send the probe to a proxy that the environment names.
HEALTHCHECK --interval=15s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['TPU_PARTITIONER_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["tpu-partitioner", "serve"]
