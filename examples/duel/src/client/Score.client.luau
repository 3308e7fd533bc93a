local player = game:GetService("Players").LocalPlayer

local screen = Instance.new("ScreenGui")
screen.Name = "Score"
screen.ResetOnSpawn = false
local label = Instance.new("TextLabel")
label.Size = UDim2.fromOffset(160, 40)
label.Parent = screen
screen.Parent = player:WaitForChild("PlayerGui")

local function show()
	label.Text = `Wins: {player:GetAttribute("Wins") or 0}`
end
player:GetAttributeChangedSignal("Wins"):Connect(show)
show()
