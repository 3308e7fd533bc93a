--!strict
--- A WebSocket to perilune, once each side has proved that it knows the secret without sending it.
--- `src/lanes/roblox/studio/link.rs` is the other end, and describes the frames.

local EncodingService = game:GetService("EncodingService")
local HttpService = game:GetService("HttpService")

local PROTOCOL = 1
local FRAME_BYTES = 256 * 1024
local SECONDS_TO_GREET = 20

export type Message = { [string]: any }

export type Link = {
	send: (message: Message) -> (),
	--- Yields. Gives nothing once the connection has closed, or the time has passed.
	receive: (seconds: number?) -> Message?,
	close: () -> (),
}

local function proof(side: string, secret: string, port: number, nonce: string): string
	local hash = EncodingService:ComputeStringHash(`{side} {secret} {port} {nonce}`, Enum.HashAlgorithm.Blake3)
	return buffer.tostring(EncodingService:Base64Encode(buffer.fromstring(hash)))
end

local function waitUntil(condition: () -> boolean, seconds: number?)
	local waited = 0
	while not condition() and waited < (seconds or math.huge) do
		waited += task.wait()
	end
end

local function connect(port: number): Link?
	-- `localhost` can stall on IPv6.
	local options = { Url = `ws://127.0.0.1:{port}` }
	local socket = HttpService:CreateWebStreamClient(Enum.WebStreamClientType.WebSocket, options)
	local isOpen, isClosed, sent = false, false, 0
	local inbox: { string }, parts: { string }, connections: { any } = {}, {}, {}

	local function close()
		if not isClosed then
			isClosed = true
			for _, connection in connections do
				connection:Disconnect()
			end
			pcall(socket.Close, socket)
		end
	end

	local function onFrame(frame: string)
		local _, last, mark = string.find(frame, "^%d+([+.])")
		table.insert(parts, string.sub(frame, (last or 0) + 1))
		if mark ~= "+" then
			table.insert(inbox, table.concat(parts))
			parts = {}
		end
	end

	local function send(message: Message)
		local text, first = HttpService:JSONEncode(message), 1
		while first <= #text and not isClosed do
			-- A text frame must not end inside a character.
			local after = if first + FRAME_BYTES > #text then #text + 1 else utf8.offset(text, 0, first + FRAME_BYTES)
			sent += 1
			socket:Send(`{sent}{if after > #text then "." else "+"}{string.sub(text, first, after - 1)}`)
			first = after
		end
	end

	local function receive(seconds: number?): Message?
		waitUntil(function(): boolean
			return isClosed or #inbox > 0
		end, seconds)
		local isJson, message = pcall(HttpService.JSONDecode, HttpService, table.remove(inbox, 1) or "null")
		return if isJson and type(message) == "table" then message else nil
	end

	connections = {
		socket.Opened:Connect(function()
			isOpen = true
		end),
		socket.MessageReceived:Connect(onFrame),
		socket.Error:Connect(close),
		socket.Closed:Connect(close),
	}
	waitUntil(function(): boolean
		return isOpen or isClosed
	end, SECONDS_TO_GREET)
	if not isOpen then
		close()
		return nil
	end
	return { send = send, receive = receive, close = close }
end

--- Gives nothing unless this user's perilune answers. `playtest` names the one that this is the server of.
local function dial(port: number, secret: string, playtest: string?): Link?
	local link = connect(port)
	if not link then
		return nil
	end
	local nonce = HttpService:GenerateGUID(false)
	link.send({ protocol = PROTOCOL, nonce = nonce })
	local welcome: Message = link.receive(SECONDS_TO_GREET) or {}
	if welcome.protocol ~= PROTOCOL or welcome.proof ~= proof("host", secret, port, nonce) then
		link.close()
		return nil
	end
	link.send({
		proof = proof("studio", secret, port, welcome.nonce),
		playtest = playtest,
		name = game.Name,
		placeId = tostring(game.PlaceId),
	})
	return link
end

return table.freeze({ dial = dial })
