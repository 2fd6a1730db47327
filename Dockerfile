FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /out/termrisk ./cmd/termrisk

# It has the usual certificate authorities, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/termrisk /usr/local/bin/termrisk
USER 65532:65532
ENV TERMRISK_HTTP_LISTEN=:8080
EXPOSE 8080
ENTRYPOINT ["termrisk"]
CMD ["serve", "--config", "/etc/termrisk/termrisk.yaml"]
