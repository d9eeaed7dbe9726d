extends RefCounted
# Tells the game, in game time, what it would hear from the audio and rendering servers: that a
# sound has finished, a frame is drawn, or a node has entered or left the screen. The first server
# runs by the wall clock, and the second is silent with no display.

const _Playback = preload("../snapshots/playback.gd")
const _Receivers = preload("../receivers.gd")
const STILL := 0.0001  # a speed at which no sound ends by itself
const PLAYED := _Playback.PLAYED
const ON_SCREEN := _Receivers.ON_SCREEN

var _sounds := {}
var _notifiers := {}


func _init(tree: SceneTree) -> void:
	AudioServer.playback_speed_scale = STILL
	tree.node_added.connect(_add)
	tree.node_removed.connect(_remove)
	for node in tree.root.find_children("*", "", true, false):
		_add(node)


func advance(seconds: float) -> void:
	RenderingServer.frame_pre_draw.emit()
	RenderingServer.frame_post_draw.emit()
	for sound in _sounds.keys():
		if is_instance_valid(sound) and not sound.stream_paused:
			_advance_sound(sound, seconds)
	look()


func look() -> void:
	for notifier in _notifiers.keys():
		if is_instance_valid(notifier) and notifier.is_inside_tree():
			_look_at(notifier)


func _add(node: Node) -> void:
	if _Playback.is_sound(node):
		_sounds[node] = true
	elif node is VisibleOnScreenNotifier2D:
		_watch(node)
		var item: RID = node.get_canvas_item()
		RenderingServer.canvas_item_set_visibility_notifier(
			item, false, Rect2(), Callable(), Callable()
		)
	elif node is VisibleOnScreenNotifier3D:
		_watch(node)
		RenderingServer.visibility_notifier_set_callbacks(node.get_base(), Callable(), Callable())


func _watch(notifier: Node) -> void:
	_notifiers[notifier] = true
	notifier.set_meta(ON_SCREEN, false)


func _remove(node: Node) -> void:
	_sounds.erase(node)
	_notifiers.erase(node)


static func _advance_sound(sound: Node, seconds: float) -> void:
	if not sound.playing:
		sound.set_meta(PLAYED, 0.0)
		return
	var stream: AudioStream = sound.stream
	if stream == null or stream.get("loop") or stream.get("loop_mode"):
		return
	sound.set_meta(PLAYED, sound.get_meta(PLAYED, 0.0) + seconds * sound.pitch_scale)
	if sound.get_meta(PLAYED) >= stream.get_length():
		sound.stop()
		sound.set_meta(PLAYED, 0.0)
		sound.finished.emit()


static func _look_at(notifier: Node) -> void:
	var is_seen: bool = notifier.is_visible_in_tree() and _is_on_screen(notifier)
	if is_seen == is_same(notifier.get_meta(ON_SCREEN), true):
		return
	notifier.set_meta(ON_SCREEN, is_seen)
	notifier.emit_signal(&"screen_entered" if is_seen else &"screen_exited")
	var path = notifier.get("enable_node_path")
	var enabled: Node = notifier.get_node_or_null(path) if path else null
	if enabled:
		var modes := [
			Node.PROCESS_MODE_INHERIT, Node.PROCESS_MODE_ALWAYS, Node.PROCESS_MODE_WHEN_PAUSED
		]
		enabled.process_mode = (
			modes[notifier.enable_mode] if is_seen else Node.PROCESS_MODE_DISABLED
		)


static func _is_on_screen(notifier: Node) -> bool:
	var viewport := notifier.get_viewport()
	if notifier is Node2D:
		var rect: Rect2 = notifier.get_global_transform_with_canvas() * notifier.rect
		return viewport.get_visible_rect().intersects(rect)
	var camera := viewport.get_camera_3d()
	var box: AABB = notifier.global_transform * notifier.aabb
	var corners := range(8).map(box.get_endpoint)
	return (
		camera and not camera.get_frustum().any(func(side): return corners.all(side.is_point_over))
	)
