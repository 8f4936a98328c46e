# ZEROGYM_TOKEN=... docker compose --file deploy/compose.yaml up --build
services:
  zerogym:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      ZEROGYM_TOKEN: ${ZEROGYM_TOKEN:?set ZEROGYM_TOKEN to a secret of your choice}
    ports:
      - 127.0.0.1:7860:7860
      - 127.0.0.1:50051:50051
    volumes:
      - data:/data
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  data:
