local Combat = require(script.Parent.Combat)

game:GetService("ReplicatedStorage").Strike.OnServerEvent:Connect(Combat.strike)
