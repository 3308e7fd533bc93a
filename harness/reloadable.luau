--!strict
--- Roblox runs a ModuleScript once, and has no way to load it again. So each comes with a reloadable copy,
--- which holds its code as a function that can be made afresh.

local Host = require("../runtime/host")

type Module = Host.Module
--- What a copy returns. `links` and `libraries` say what strings in its `require` mean.
type Code = { make: () -> () -> ...any, links: { [string]: string }, libraries: { [string]: string } }

export type Copies = {
	moduleOf: (key: string) -> Module,
	chunkOf: (module: Module) -> string,
	--- Whether it came with the place, and was not made as the game ran.
	isKnown: (module: Module) -> boolean,
	resolve: (from: Module, path: string) -> Module?,
	load: (module: Module) -> () -> ...any,
	--- The modules that Roblox's own `require` can load as they are.
	gameModules: { Module },
}

local ROOT = script.Parent.Parent
local GLOBALS = { __index = getfenv(1) }
local requireOriginal = require :: any

local function walk(start: any, path: string): any
	local at = start
	for name in string.gmatch(path, "[^/]+") do
		at = if not at or name == "." then at elseif name == ".." then at.Parent else at:FindFirstChild(name)
	end
	return if at and at.ClassName == "ModuleScript" then at else nil
end

local function inTree(from: any, path: string): Module?
	local head, rest = string.match(path, "^([^/]*)/?(.*)$")
	if head == "@game" or head == "@self" then
		return walk(if head == "@game" then game else from, rest or "")
	end
	return if head == "." or head == ".." then walk(from.Parent, path) else nil
end

--- Copies with no parent have the full names of their originals, and so errors read the same.
local function detached(): { any }
	local found = {}
	local hidden = if game:GetService("RunService"):IsServer() then game:GetService("ServerStorage") else nil
	for _, home in { ROOT, hidden and hidden:FindFirstChild(ROOT.Name) } do
		for _, top in home.reloadable:GetChildren() do
			local copy = top:Clone()
			local inner = copy:GetDescendants()
			table.insert(found, copy)
			table.move(inner, 1, #inner, #found + 1, found)
		end
	end
	return found
end

local function find(): Copies
	local modules: { [string]: Module }, copyOf: { [Module]: any }, gameModules: { Module } = {}, {}, {}
	for _, copy in detached() do
		local key, original = copy:GetAttribute("Key"), copy:FindFirstChildOfClass("ObjectValue")
		local module = if original then original.Value else key
		if key and module then
			modules[key], copyOf[module] = module, copy
			if copy:GetAttribute("IsGames") then
				table.insert(gameModules, module)
			end
		end
	end

	local function codeOf(module: Module): Code?
		return copyOf[module] and requireOriginal(copyOf[module])
	end

	local function load(module: Module): () -> ...any
		local code = codeOf(module)
		if not code and type(module) == "string" then
			error("this module is not replicated, so a client cannot load it", 0)
		elseif not code then
			return function(): any
				return requireOriginal(module)
			end
		end
		local libraries, chunk = (code :: Code).libraries, (code :: Code).make()
		local environment = { script = if type(module) == "string" then nil else module }
		function environment.require(target: any): any
			if type(target) == "string" and not libraries[target] then
				error(`error requiring "{target}": there is no such module in the engine`, 3)
			end
			return requireOriginal(if type(target) == "string" then walk(ROOT, libraries[target]) else target)
		end
		setfenv(chunk, setmetatable(environment, GLOBALS) :: any)
		return chunk
	end

	return {
		gameModules = gameModules,
		load = load,
		moduleOf = function(key: string): Module
			return modules[key] or key
		end,
		chunkOf = function(module: Module): string
			local named = copyOf[module] or module
			return if type(named) == "string" then named else named:GetFullName()
		end,
		isKnown = function(module: Module): boolean
			return copyOf[module] ~= nil
		end,
		resolve = function(from: Module, path: string): Module?
			local code = codeOf(from)
			if code and code.links[path] then
				return modules[code.links[path]]
			end
			return if type(from) == "string" then nil else inTree(from, path)
		end,
	}
end

return table.freeze({ find = find, requireOriginal = requireOriginal })
