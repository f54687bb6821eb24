# The engine's binary needs glibc, so Alpine will not do.
FROM node:26-bookworm-slim AS build
WORKDIR /turnlog
COPY . .
RUN node scripts/build.mjs \
  && npm prune --omit=dev --ignore-scripts --no-save \
  && node -e "require('chdb')" \
  && rm -rf .next/cache app client components lib scripts

FROM node:26-bookworm-slim
WORKDIR /turnlog
COPY --from=build /turnlog .
RUN ln -s /turnlog/bin/turnlog.cjs /usr/local/bin/turnlog \
  && install -d -o node -g node -m 700 /data
USER node
ENV TURNLOG_HOST=0.0.0.0 TURNLOG_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT ?? 3000}/api/health`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["turnlog"]
CMD ["serve"]
