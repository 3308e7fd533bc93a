--!strict
--- The server decides whether a strike lands: a client only says whom it aimed at.

local Combat = { DAMAGE = 50, REACH = 10, COOLDOWN = 1 }

local function livingHumanoid(player: Player): Humanoid?
	local humanoid = player.Character and player.Character:FindFirstChildOfClass("Humanoid")
	return if humanoid and humanoid.Health > 0 then humanoid else nil
end

function Combat.strike(attacker: Player, target: any)
	if typeof(target) ~= "Instance" or not target:IsA("Player") or target == attacker then
		return
	end
	local own, theirs = livingHumanoid(attacker), livingHumanoid(target)
	local isRested = os.clock() >= (attacker:GetAttribute("RestedAt") or 0)
	if own and theirs and isRested and (own.RootPart.Position - theirs.RootPart.Position).Magnitude <= Combat.REACH then
		attacker:SetAttribute("RestedAt", os.clock() + Combat.COOLDOWN)
		theirs:TakeDamage(Combat.DAMAGE)
		if theirs.Health == 0 then
			attacker:SetAttribute("Wins", (attacker:GetAttribute("Wins") or 0) + 1)
		end
	end
end

return Combat
