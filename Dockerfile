FROM node:20-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci
COPY . .
RUN npm run build && npm prune --omit=dev

FROM node:20-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/*.graphql ./
COPY --from=build /app/prisma/migrations prisma/migrations
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/espalier \
  && install -d -o node -g node /data
USER node
# With no DATABASE_URL, the embedded database is /data/.espalier.
WORKDIR /data
VOLUME /data
EXPOSE 4000
ENTRYPOINT ["espalier"]
CMD ["serve", "--host", "0.0.0.0"]
