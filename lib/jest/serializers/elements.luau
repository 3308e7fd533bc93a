--!strict
--- React's elements, and what its test renderer makes of them, as markup.

local Kinds = require("../../../runtime/kinds")
local Printer = require("../../../runtime/printer")

--- The numbers that React tags its objects with.
local ELEMENT, FORWARD_REF, MEMO = 0xeac7, 0xead0, 0xead3
local FIXED_NAMES: { [any]: string } = {
	[0xeacb] = "React.Fragment",
	[0xead1] = "React.Suspense",
	[0xeacd] = "Context.Provider",
	[0xeace] = "Context.Consumer",
}
local RENDERED = "Symbol(react.test.json)"

local function tagOf(value: any): any
	return Kinds.field(value, "$$typeof")
end

local function nameOf(component: any): string?
	local name = if type(component) == "function"
		then debug.info(component :: () -> (), "n")
		else Kinds.field(component, "displayName") or Kinds.field(component, "name")
	return if name == "" then nil else name
end

local function typeName(component: any): string
	local tag = tagOf(component)
	if type(component) == "string" then
		return component
	elseif Kinds.isCallable(component) then
		return nameOf(component) or "Unknown"
	elseif tag == FORWARD_REF then
		local inner = nameOf(component.render)
		return component.displayName or if inner then `ForwardRef({inner})` else "ForwardRef"
	elseif tag == MEMO then
		local inner = component.displayName or nameOf(component.type)
		return if inner then `Memo({inner})` else "Memo"
	end
	return FIXED_NAMES[tag or component] or "UNDEFINED"
end

local function flatten(children: any, into: { any }): { any }
	if Kinds.isArray(children) then
		for _, child in children do
			flatten(child, into)
		end
	elseif children then
		table.insert(into, children)
	end
	return into
end

local function printProps(
	props: any,
	isElement: boolean,
	config: Printer.Config,
	indentation: string,
	depth: number,
	refs: { any }
): string
	local keys, inner, text = {}, indentation .. config.indent, ""
	for key in props do
		keys[#keys + 1] = if isElement and key == "children" then nil else key
	end
	table.sort(keys, function(left: any, right: any): boolean
		return type(left) .. tostring(left) < type(right) .. tostring(right)
	end)
	for _, key in keys do
		local value = Printer.serialize(props[key], config, inner, depth, refs)
		if type(props[key]) ~= "string" then
			local isLong = string.find(value, "\n", 1, true)
			value = `\{{if isLong
				then config.spacingOuter .. inner .. value .. config.spacingOuter .. indentation
				else value}}`
		end
		local label = if type(key) == "table"
			then key.name or Printer.serialize(key, config, inner, depth, refs)
			else key
		text ..= `{config.spacingInner}{indentation}{label}={value}`
	end
	return text
end

local function serialize(
	element: any,
	config: Printer.Config,
	indentation: string,
	depth: number,
	refs: { any }
): string
	local isElement, name, inner = tagOf(element) == ELEMENT, typeName(element.type), indentation .. config.indent
	if depth >= config.maxDepth then
		return `<{name} … />`
	end
	local props, children = printProps(element.props or {}, isElement, config, inner, depth + 1, refs), ""
	for _, child in flatten(if isElement then element.props.children else element.children, {}) do
		children ..= config.spacingOuter .. inner .. if type(child) == "string"
			then (string.gsub(child, "[<>]", { ["<"] = "&lt;", [">"] = "&gt;" }))
			else Printer.serialize(child, config, inner, depth + 1, refs)
	end
	local edge = config.spacingOuter .. indentation
	local opening = `<{name}{props}{if props == "" then "" else edge}`
	if children ~= "" then
		return `{opening}>{children}{edge}</{name}>`
	end
	return `{opening}{if props ~= "" and not config.min then "" else " "}/>`
end

return table.freeze({
	test = function(value: any): boolean
		local tag = tagOf(value)
		return tag == ELEMENT or type(tag) == "userdata" and tostring(tag) == RENDERED
	end,
	serialize = serialize,
})
