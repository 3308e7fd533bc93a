--!strict
--- The spec that is loading, for dialects whose tests are declared by calls instead of returned.

local Collector = require("./collector")
local Dialect = require("./dialect")

export type Loading = {
	site: Collector.Site,
	--- Its name in tracebacks.
	chunk: string,
	dialect: Dialect.Dialect?,
	suite: Dialect.Suite?,
	--- Set if it asked for Jest in a world that was not set up for it.
	needsJest: boolean,
}

local current: Loading? = nil
--- The chunk of each spec that has begun to load in this world.
local chunks: { [string]: boolean } = {}

local Loading = {}

function Loading.set(loading: Loading?)
	current = loading
	if loading then
		chunks[loading.chunk] = true
	end
end

--- Each world starts with nothing.
function Loading.forget()
	current, chunks = nil, {}
end

function Loading.isSpec(chunk: string): boolean
	return chunks[chunk] == true
end

function Loading.get(): Loading?
	return current
end

--- Makes the loading spec one of `dialect`'s, and gives the suite that its tests go in.
function Loading.claim(dialect: Dialect.Dialect): Dialect.Suite
	local loading = current
	if not loading then
		error("tests must be declared while `perilune test` loads their file, and not inside a test or a script", 3)
	elseif loading.dialect and loading.dialect ~= dialect then
		error(`one spec file cannot declare both {loading.dialect.name} and {dialect.name} tests`, 3)
	end
	local suite = loading.suite or dialect.newSuite(loading.site)
	loading.dialect, loading.suite = dialect, suite
	return suite
end

return table.freeze(Loading)
