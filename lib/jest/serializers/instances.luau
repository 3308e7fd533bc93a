--!strict
--- An Instance in a snapshot: its properties by name, and then its children by name.

local Comparison = require("../comparison")
local Printer = require("../../../runtime/printer")

local function propertiesOf(className: string): { string }
	local classes, names = require("./properties"), {}
	local line = string.match(classes, `\n{className} ([^\n]*)`)
	while line do
		local words = string.split(line, " ")
		table.move(words, 2, #words, #names + 1, names)
		line = string.match(classes, `\n{words[1]} ([^\n]*)`)
	end
	table.sort(names)
	return names
end

local function byName(left: any, right: any): boolean
	return left.Name < right.Name
end

local function serialize(
	instance: any,
	config: Printer.Config,
	indentation: string,
	outerDepth: number,
	refs: { any }
): string
	local depth, entries = outerDepth + 1, {}
	if depth >= config.maxDepth then
		return `"{instance.Name}" [{instance.ClassName}]`
	end
	local function add(key: string, value: any, valueDepth: number)
		local inner = indentation .. config.indent
		local label = Printer.serialize(key, config, inner, depth, refs)
		table.insert(entries, `{label}: {Printer.serialize(value, config, inner, valueDepth, refs)}`)
	end

	local tags = if config.printInstanceTags then instance:GetTags() else {}
	if #tags > 0 then
		table.sort(tags)
		add("Tags", tags, depth)
	end
	local fresh = if config.printInstanceDefaults == false then Instance.new(instance.ClassName) else nil
	for _, name in propertiesOf(instance.ClassName) do
		local isReadable, value = Comparison.read(instance, name)
		if isReadable and not (fresh and fresh[name] == value) then
			-- An Instance that a property refers to is only named.
			add(name, value, if typeof(value) == "Instance" then math.huge else depth)
		end
	end
	local children = instance:GetChildren()
	table.sort(children, byName)
	for _, child in children do
		add(child.Name, child, depth)
	end
	return `{instance.ClassName} \{{Printer.join(entries, config, indentation)}}`
end

return table.freeze({
	test = function(value: any): boolean
		return typeof(value) == "Instance"
	end,
	serialize = serialize,
})
