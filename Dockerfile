FROM python:3.11-slim AS build
RUN python -m venv /opt/raiz
COPY requirements.txt /source/
RUN /opt/raiz/bin/pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN /opt/raiz/bin/pip install --no-cache-dir --no-deps /source

FROM python:3.11-slim
RUN useradd --uid 1000 --no-create-home --home-dir /data raiz && install -d -o raiz -g raiz -m 700 /data
COPY --from=build /opt/raiz /opt/raiz
ENV PATH=/opt/raiz/bin:$PATH RAIZ_DATA_DIR=/data PYTHONUNBUFFERED=1
USER raiz
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["raiz", "start", "--host", "0.0.0.0"]
