FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PROTCENSUS_HOME=/data

COPY requirements.txt /src/
RUN pip install -r /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src \
    && useradd --uid 10001 --create-home protcensus \
    && install -d -o protcensus -g protcensus -m 700 /data

USER protcensus
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["protcensus", "serve", "--host", "0.0.0.0"]
