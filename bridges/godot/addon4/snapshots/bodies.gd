extends RefCounted
# Saves and restores what the physics server knows of a body, in 2D and 3D.

# Both servers number these alike.
const TRANSFORM := PhysicsServer2D.BODY_STATE_TRANSFORM
const VELOCITY := PhysicsServer2D.BODY_STATE_LINEAR_VELOCITY
const STATES := [
	TRANSFORM,
	VELOCITY,
	PhysicsServer2D.BODY_STATE_ANGULAR_VELOCITY,
	PhysicsServer2D.BODY_STATE_SLEEPING,
]
const PUSH := 8.0  # times a character's safe margin, in one frame


static func is_character(node: Node) -> bool:
	return node is CharacterBody2D or node is CharacterBody3D


static func is_rigid(node: Node) -> bool:
	return node is RigidBody2D or node is RigidBody3D


static func is_platform(node: Node) -> bool:
	return node is AnimatableBody2D or node is AnimatableBody3D


static func moves(node: Node) -> bool:
	return is_character(node) or is_rigid(node) or is_platform(node)


static func read(body: Node) -> Dictionary:
	var server := _server_of(body)
	var states := STATES.map(func(state): return server.body_get_state(body.get_rid(), state))
	if not is_character(body):
		return {"states": states}
	var push = body.up_direction * (1.0 if body.is_on_ceiling() else 0.001)
	if body.is_on_floor():
		push = -body.get_floor_normal()
	if body.is_on_wall():
		push -= body.get_wall_normal()
	return {"states": states, "push": push, "position": body.position}


# A body that scripts move plays its last move again. The server takes a platform's speed from
# that, and tells an area of it only one frame later.
static func place(body: Node, saved: Dictionary, seconds_before: float) -> void:
	var way_back = -saved.states[VELOCITY] * seconds_before
	if is_platform(body):
		body.global_transform = saved.states[TRANSFORM].translated(way_back)
	elif is_character(body):
		body.position = saved.position
		if way_back:
			body.global_position += way_back


static func write(body: Node, saved: Dictionary) -> void:
	if is_character(body):
		_touch(body, saved.push)
	elif is_rigid(body):
		body.force_update_transform()
		for state in STATES:
			_server_of(body).body_set_state(body.get_rid(), state, saved.states[state])


# is_on_floor() cannot be set, so the body is pushed against what it touched, and put back.
static func _touch(body: Node, push) -> void:
	var position = body.position
	var velocity = body.velocity
	var mask: int = body.collision_mask
	if push.length() < 0.01:  # it touched nothing, though it may be a hair above the floor
		body.collision_mask = 0
	for _attempt in 2:  # the first is thrown off by the platform that it stood on before
		body.velocity = push * PUSH * body.safe_margin / body.get_physics_process_delta_time()
		body.move_and_slide()
		body.position = position
	body.velocity = velocity
	body.collision_mask = mask


static func _server_of(body: Node) -> Object:
	if body is Node2D:
		return PhysicsServer2D
	return PhysicsServer3D
