# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim AS build
RUN python -m venv /opt/venv
COPY requirements.txt /source/
RUN /opt/venv/bin/pip install --no-cache-dir -r /source/requirements.txt
COPY pyproject.toml README.md /source/
COPY consensus_grading /source/consensus_grading
COPY peer_review /source/peer_review
RUN /opt/venv/bin/pip install --no-cache-dir --no-deps /source
RUN /opt/venv/bin/consensus-grading fetch-model /opt/abuse-model

FROM python:3.11-slim
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/abuse-model /opt/abuse-model
RUN useradd --uid 10001 --create-home grading && install -d -o grading -m 700 /data
ENV PATH=/opt/venv/bin:$PATH PEER_REVIEW_DATA_DIR=/data PEER_REVIEW_ABUSE_MODEL=/opt/abuse-model PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["peer-review", "serve", "--host", "0.0.0.0", "--port", "8000"]
