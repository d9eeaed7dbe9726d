extends RefCounted
# Notes how a node was made and connected, and makes it again once the game has freed it.

const _Kind = preload("kind.gd")
const _Links = preload("links.gd")
const _Values = preload("values.gd")
const WITHOUT_SIGNALS := (
	Node.DUPLICATE_GROUPS | Node.DUPLICATE_SCRIPTS | Node.DUPLICATE_USE_INSTANTIATION
)

var by_key := {}

var _spares := {}  # by its path, an instance of a scene that never enters the tree


func note(node: Node, keys: Dictionary) -> void:
	var values := _Values.new(keys, {})
	var recipe := {
		"name": node.name,
		"groups": node.get_groups().filter(func(group): return not group.begins_with("_")),
		"connections": _Links.read(_connections_of(node), keys),
	}
	if node.owner in keys and node.owner.scene_file_path:
		recipe.owner = keys[node.owner]
		recipe.path = node.owner.get_path_to(node)
	elif node.scene_file_path:
		recipe.scene = node.scene_file_path
	else:
		recipe.type = node.get_class()
		recipe.script_path = node.get_script().resource_path if node.get_script() else ""
		recipe.names = _stored_properties(node)
		recipe.stored = values.read(node, recipe.names)
		recipe.objects = values.objects
	by_key[keys[node]] = recipe


# Returns the node, not yet in the tree, or null.
func make(key: String, nodes: Dictionary) -> Node:
	var recipe: Dictionary = by_key[key]
	var node: Node
	if "owner" in recipe:
		node = _spare(nodes[recipe.owner].scene_file_path).get_node(recipe.path)
		node = node.duplicate(WITHOUT_SIGNALS)
	elif "scene" in recipe:
		node = load(recipe.scene).instantiate()
	else:
		node = ClassDB.instantiate(recipe.type)
		if recipe.script_path:
			node.set_script(load(recipe.script_path))
		_Values.new({}, nodes, recipe.objects).write(node, recipe.names, recipe.stored)
	if not recipe.name.begins_with("@"):
		node.name = recipe.name
	if "owner" in recipe:
		node.tree_entered.connect(_give.bind(node, nodes[recipe.owner]), CONNECT_ONE_SHOT)
	return node


func reconnect(key: String, nodes: Dictionary) -> void:
	for group in by_key[key].groups:
		nodes[key].add_to_group(group)
	_Links.make(by_key[key].connections, nodes)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for spare in _spares.values():
			spare.free()


func _spare(path: String) -> Node:
	if path not in _spares:
		_spares[path] = load(path).instantiate()
	return _spares[path]


# A copy has no owner, and neither have those of its children that are no scene of their own.
static func _give(node: Node, owner: Node) -> void:
	if node.owner == null:
		node.owner = owner
	for child in node.get_children():
		_give(child, owner)


static func _connections_of(node: Node) -> Array:
	var found := node.get_incoming_connections()
	for name in _Kind.of(node).signals:
		found.append_array(node.get_signal_connection_list(name))
	return found


static func _stored_properties(node: Node) -> Array:
	var names := []
	for property in ClassDB.class_get_property_list(node.get_class()):
		if property.usage & PROPERTY_USAGE_STORAGE:
			var value = node.get(property.name)
			if value != ClassDB.class_get_property_default_value(node.get_class(), property.name):
				names.append(property.name)
	return names
