extends RefCounted
# Puts back the connections of the objects that outlive a scene, as they were at the start.

const _Links = preload("snapshots/links.gd")
const ADDON := "res://addons/uncheese/"

var _objects := {}
var _at_start := {}  # by signal


func _init(objects: Array) -> void:
	for object: Object in objects:
		_objects[object] = true
		for each in object.get_signal_list():
			var source := Signal(object, each.name)
			_at_start[source] = source.get_connections()


func restore() -> void:
	for source: Signal in _at_start:
		if is_instance_valid(source.get_object()) and source.get_connections() != _at_start[source]:
			_restore(source, _at_start[source])


func _restore(source: Signal, connections: Array) -> void:
	for each: Dictionary in source.get_connections():
		if each not in connections and _is_of_a_run(each):
			source.disconnect(each.callable)
	for each: Dictionary in connections:
		if each.callable.is_valid() and not _Links.is_await(each) and _is_of_a_run(each):
			if not source.is_connected(each.callable):
				source.connect(each.callable, each.flags)


# The engine and the add-on look after their own connections. So does an object that no reset
# restores, such as a cached resource, which would not connect again.
func _is_of_a_run(connection: Dictionary) -> bool:
	if _Links.is_await(connection):  # a loop that began at the start connects anew for each frame
		var source: Signal = connection.signal
		return not (source.get_object() is SceneTree and _at_start[source].any(_Links.is_await))
	var target: Object = connection.callable.get_object()
	if not is_instance_valid(target):
		return false
	var script: Script = target if target is Script else target.get_script()
	if script and script.resource_path.begins_with(ADDON):
		return false
	if str(connection.callable).ends_with("lambda)"):
		return target is Script or target in _objects
	return target in _objects and target.has_method(_Links.method_of(connection.callable))
