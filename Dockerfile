# The one image of Plumewatch: every service and command, with the models and without torch.

# For other models: docker build --build-context models=FOLDER .
FROM scratch AS models
COPY model_repository /

FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY services services
COPY training training
COPY --from=models / model_repository
RUN python -m venv --without-pip /opt/plumewatch
RUN python -m pip --python /opt/plumewatch/bin/python install --constraint constraints.txt .

FROM python:3.11-slim
# A new Docker volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --home-dir /data plumewatch \
    && install --directory --owner plumewatch /data /models /credentials
COPY --from=build /opt/plumewatch /opt/plumewatch
ENV PATH=/opt/plumewatch/bin:$PATH
USER 1000
WORKDIR /data
EXPOSE 8080 50051
ENTRYPOINT ["plumewatch"]
CMD ["--help"]
