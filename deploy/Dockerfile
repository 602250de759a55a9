# docker build -f deploy/Dockerfile -t skillyard .
FROM python:3.12-slim
ENV PIP_NO_CACHE_DIR=1 SKILLYARD_PROFILE=cpu SKILLYARD_DATA_DIR=/data
# PyPI's torch would bring gigabytes of CUDA libraries.
RUN pip install --index-url https://download.pytorch.org/whl/cpu "torch>=2.11"
COPY . /src
RUN pip install "/src[server,mcp,postgres]" \
    && HF_HOME=/tmp/hub skillyard fetch /models && rm -rf /tmp/hub \
    && useradd --uid 10001 --create-home skillyard && install -d -m 700 -o skillyard /data
ENV SKILLYARD_MODELS_DIR=/models
# A published port does not reach the container's loopback. Every request but health needs a token.
ENV SKILLYARD_HOST=0.0.0.0
# It decides what "today" is. Elsewhere, run with --env TZ=Europe/Berlin or the like.
ENV TZ=Asia/Shanghai
# What a start keeps for the next must outlast the container.
ENV XDG_CACHE_HOME=/data/cache
USER 10001
VOLUME /data
EXPOSE 50051 51051
HEALTHCHECK --start-period=2m --timeout=10s CMD ["skillyard", "health"]
ENTRYPOINT ["skillyard"]
CMD ["up"]
