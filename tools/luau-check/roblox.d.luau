-- The globals that Roblox adds to Luau, as far as perilune's own code uses them.

declare game: any
declare shared: any
declare script: any
declare Instance: any
declare Enum: any
declare DateTime: any
declare function warn(...: any): ()
declare function delay(seconds: number?, callback: any): ()
declare function tick(): number
declare function time(): number

declare task: {
	spawn: (callback: any, ...any) -> thread,
	defer: (callback: any, ...any) -> thread,
	delay: (seconds: number?, callback: any, ...any) -> thread,
	wait: (seconds: number?) -> number,
	cancel: (thread: thread) -> (),
}
