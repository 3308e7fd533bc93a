--!strict
--- What a project's own `require` of JestGlobals calls. It is small, since a world that was not set up
--- for Jest may load it.

local Loading = require("../../runtime/loading")

local latest: any = nil

--- Each world starts with nothing.
local function provide(globals: any)
	latest = globals
end

local function get(): any
	local loading = Loading.get()
	if not latest and loading then
		loading.needsJest = true
	end
	return latest or error("JestGlobals can be required only by a spec file, or a module that it loads at once", 0)
end

return table.freeze({ provide = provide, get = get })
