# Builds from source: docker build --build-arg VERSION=v0.1.0 -t capz-doctor .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY pkg pkg
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=v0.0.0-dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/capz-doctor/capz-doctor/internal/cli.buildVersion=$VERSION" \
    -o capz-doctor ./cmd/capz-doctor

# The base has CA certificates, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/capz-doctor /usr/local/bin/capz-doctor
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/capz-doctor"]
