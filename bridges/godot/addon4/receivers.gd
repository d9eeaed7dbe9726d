@tool
extends RefCounted
# In the copy's scripts, `x.randomize()` becomes `of_randomize(x).randomize()`, and so on.
#
# Each function returns a stand-in for the engine's object, and anything else as it is. So a game's
# own method is called as before, and a call on null fails on the game's own line.

const _Offline = preload("fence/offline.gd")
const _Repeatable = preload("repeatable.gd")
const ON_SCREEN := &"uncheese_on_screen"  # the metadata in which senses.gd keeps that


class UncheeseStandIn:
	var _real: Object

	func _init(real: Object) -> void:
		_real = real

	func randomize() -> void:
		_Repeatable.reseed(_real)

	func create_timer(
		seconds: float, always := true, in_physics := false, unscaled := false
	) -> SceneTreeTimer:
		return _Repeatable.follow(_real.create_timer(seconds, always, in_physics, unscaled))

	func is_on_screen() -> bool:
		return _real.is_inside_tree() and _real.get_meta(ON_SCREEN, false)

	func connect_to_host(host: String, port := -1, tls: TLSOptions = null) -> Error:
		return _Offline.connect_to_host(_real, host, port, tls)


static func of_randomize(receiver: Variant) -> Variant:
	return _swapped(receiver, "RandomNumberGenerator")


static func of_create_timer(receiver: Variant) -> Variant:
	return _swapped(receiver, "SceneTree")


static func of_is_on_screen(receiver: Variant) -> Variant:
	return _swapped(_swapped(receiver, "VisibleOnScreenNotifier2D"), "VisibleOnScreenNotifier3D")


static func of_connect_to_host(receiver: Variant) -> Variant:
	return _swapped(receiver, "HTTPClient")


# The game may have given the node a proxy or a thread since it entered the tree.
static func of_request(receiver: Variant) -> Variant:
	if is_instance_valid(receiver) and receiver is HTTPRequest:
		_Offline.adopt(receiver)
	return receiver


static func of_request_raw(receiver: Variant) -> Variant:
	return of_request(receiver)


static func _swapped(receiver: Variant, type: String) -> Variant:
	var is_the_engines: bool = is_instance_valid(receiver) and receiver.is_class(type)
	return UncheeseStandIn.new(receiver) if is_the_engines else receiver
