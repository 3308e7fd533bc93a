local Support = require("./Support")
local expect, raises = Support.expect, Support.raises
local EncodingService = game:GetService("EncodingService")

return {
	["each hash gives its published digest"] = function()
		local starts =
			{ Blake2b = 0xbddd813c, Blake3 = 0x6437b3ac, Md5 = 0x90015098, Sha1 = 0xa9993e36, Sha256 = 0xba7816bf }
		for algorithm, start in starts do
			local digest = EncodingService:ComputeStringHash("abc", algorithm)
			expect((string.unpack(">I4", digest))).toBe(start)
			expect(buffer.tostring(EncodingService:ComputeBufferHash(buffer.fromstring("abc"), algorithm))).toBe(digest)
		end
	end,

	["data is decoded and decompressed only if it is valid"] = function()
		local junk = buffer.fromstring("not valid!")
		local packed = EncodingService:CompressBuffer(junk, "Zstd", -7)
		expect(buffer.tostring(EncodingService:Base64Decode(buffer.fromstring("aGk=")))).toBe("hi")
		expect(EncodingService:GetDecompressedBufferSize(packed, "Zstd")).toBe(10)
		expect(EncodingService:GetDecompressedBufferSize(junk, "Zstd")).toBe(nil)
		raises("Base64", EncodingService.Base64Decode, EncodingService, junk)
		raises("not valid", EncodingService.DecompressBuffer, EncodingService, junk, "Zstd")
		raises("between -7 and 22", EncodingService.CompressBuffer, EncodingService, junk, "Zstd", 23)
	end,

	["the registry keeps one SharedTable for each name"] = function()
		local registry = game:GetService("SharedTableRegistry")
		registry:GetSharedTable("scores").best = 3
		expect(registry:GetSharedTable("scores").best).toBe(3)
		registry:SetSharedTable("scores", nil)
		expect(registry:GetSharedTable("scores").best).toBe(nil)
	end,
}
