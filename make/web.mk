test-postgres: build ## Run the store's tests on a throw-away PostgreSQL
	SUITE=postgres test/store/postgres.sh $(BIN)/vitest run
