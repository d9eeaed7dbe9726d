extends Node
# Counts what a game's script sees of the inputs, in each of the ways that it can look.

var seen := {"frames": 0, "held": 0, "presses": 0, "events": 0, "left": 0.0, "luck": randi()}


func _physics_process(_delta):
	seen.frames += 1
	seen.held += int(Input.is_action_pressed("dash"))
	seen.presses += int(Input.is_action_just_pressed("dash"))
	seen.left = Input.get_action_strength("left")
	if Input.is_action_just_pressed("up"):
		get_tree().paused = true
	if Input.is_action_just_pressed("down"):
		get_tree().reload_current_scene()


func _unhandled_input(event):
	seen.events += int(event.is_action_pressed("dash"))
