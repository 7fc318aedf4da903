FROM python:3.12-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY shared shared
COPY services services
RUN python -m venv /opt/aura && /opt/aura/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-rus \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/aura /opt/aura
# A new named volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home aura \
    && install -d -o aura -g aura /cache \
    && for holder in root nats postgres ingest projector tick-runner authorizer action-adapters gateway; do \
        install -d -o aura -g aura "/secrets/$holder"; \
    done
ENV PATH=/opt/aura/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
ENTRYPOINT ["aura"]
CMD ["--help"]
