return { testMatch = { "**/*.spec" }, testTimeout = 1000 }
