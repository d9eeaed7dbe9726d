extends "res://addons/uncheese/bridge.gd"


func state() -> Dictionary:
	return {
		"position": node("Marble").position,
		"speed": node("Marble").linear_velocity.length(),
		"has_key": node(".").has_key,
		"in_vault": node(".").in_vault(),
	}
