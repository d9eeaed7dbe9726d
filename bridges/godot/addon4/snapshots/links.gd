extends RefCounted
# Turns the connections between nodes into plain data, and back.

const _Values = preload("values.gd")


# get_method() logs an error for some custom callables, such as those of C#. Their text does not.
static func method_of(callable: Callable) -> StringName:
	return (
		str(callable).rsplit("::", true, 1)[-1] if callable.is_custom() else callable.get_method()
	)


# A script may not even get hold of the object behind such a connection.
static func is_await(connection: Dictionary) -> bool:
	return method_of(connection.callable) == &"_signal_callback"


# Describes those of the connections that call a method of one known node from another.
static func read(connections: Array, keys: Dictionary) -> Array:
	var links := []
	for each: Dictionary in connections:
		if _is_plain(each, keys):
			var values := _Values.new(keys, {})
			var link := {
				"source": keys[each.signal.get_object()],
				"name": each.signal.get_name(),
				"target": keys[each.callable.get_object()],
				"method": method_of(each.callable),
				"arguments": values.encode(each.callable.get_bound_arguments()),
				"unbound": _unbound(each.callable),
				"objects": values.objects,
				"flags": each.flags,
			}
			links.append(link)
	return links


# Makes those that are missing.
static func make(links: Array, nodes: Dictionary) -> void:
	for each: Dictionary in links:
		if each.source in nodes and each.target in nodes:
			var source := Signal(nodes[each.source], each.name)
			var callable := Callable(nodes[each.target], each.method)
			if not source.is_connected(callable):
				callable = callable.bindv(
					_Values.new({}, nodes, each.objects).decode(each.arguments, [])
				)
				source.connect(
					callable.unbind(each.unbound) if each.unbound else callable, each.flags
				)


# Breaks and makes the connections to a node, until they are as described.
static func write(target: Node, links: Array, keys: Dictionary, nodes: Dictionary) -> void:
	for each in target.get_incoming_connections():
		var link := read([each], keys)
		if link and not links.any(_is_alike.bind(link[0])):
			each.signal.disconnect(each.callable)
	make(links, nodes)


static func _is_plain(connection: Dictionary, keys: Dictionary) -> bool:
	if is_await(connection) or connection.signal.get_object() not in keys:
		return false
	var target: Object = connection.callable.get_object()
	return target in keys and target.has_method(method_of(connection.callable))


static func _is_alike(one: Dictionary, other: Dictionary) -> bool:
	return one.source == other.source and one.name == other.name and one.method == other.method


# Godot 4.4 brought the method that says so.
static func _unbound(callable) -> int:
	var is_known: bool = Engine.get_version_info().hex >= 0x040400
	return callable.get_unbound_arguments_count() if is_known else 0
