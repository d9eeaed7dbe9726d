extends RigidBody2D
# Rolls with the arrow keys, and dashes with the space bar.

const RADIUS = 8.0
const THRUST = 900.0
const TOP_SPEED = 240.0
const DASH_SPEED = 340.0
const DASH_SECONDS = 0.15

var cooldown := 0.0
var heading := Vector2.RIGHT


func _physics_process(delta):
	var stick := Vector2(
		Input.get_action_strength("right") - Input.get_action_strength("left"),
		Input.get_action_strength("down") - Input.get_action_strength("up")
	)
	if stick != Vector2.ZERO:
		heading = stick.normalized()
		if linear_velocity.dot(heading) < TOP_SPEED:
			apply_central_impulse(heading * THRUST * delta)

	cooldown -= delta
	if Input.is_action_just_pressed("dash") and cooldown <= 0.0:
		cooldown = DASH_SECONDS
		apply_central_impulse(heading * DASH_SPEED)


func _draw():
	draw_circle(Vector2.ZERO, RADIUS, Color.white)
