return { testMatch = { "**/*.spec" }, resetModules = true }
