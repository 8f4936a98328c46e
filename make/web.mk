test-postgres: build ## Run the store's tests on a throw-away PostgreSQL
	SUITE=postgres test/store/postgres.sh $(BIN)/vitest run

test-web: build ## Drive the web page in Chromium, which it installs if need be
	SUITE=web test/web/chromium.sh $(BIN)/vitest run --maxWorkers=1
