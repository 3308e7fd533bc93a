--!strict
--- The types of `require("@lune/luau")`, for editors.

--- Each level is 0, 1 or 2.
export type CompileOptions = { optimizationLevel: number?, coverageLevel: number?, debugLevel: number? }

export type LoadOptions = {
	--- What errors call the chunk.
	debugName: string?,
	--- The chunk's globals start as a copy of this.
	environment: { [string]: any }?,
	--- Whether the usual globals stand behind `environment`, as they do by default.
	injectGlobals: boolean?,
	--- Has no effect.
	codegenEnabled: boolean?,
}

type Library = {
	--- Gives bytecode.
	compile: (source: string, options: CompileOptions?) -> string,
	--- Takes source or bytecode. A spec can load only bytecode that it compiled, and in a script none is checked.
	load: (code: string, nameOrOptions: (string | LoadOptions)?) -> (...any) -> ...any,
}

return (nil :: any) :: Library
