--!strict
--- What a project's own `require` of Jest gives. Only its runner script has a use for it.

return table.freeze({
	runCLI = function()
		error("perilune runs Jest specs itself: use `perilune test`, or set builtin-frameworks = false", 2)
	end,
})
