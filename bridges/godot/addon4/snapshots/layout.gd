extends RefCounted
# Which nodes there are, under keys that are the same in every process.
#
# A key is like a path. A node that the game has spawned goes by what it is and by its place among
# its like, since the engine names it from a counter.

const _Kind = preload("kind.gd")
const _Recipes = preload("recipes.gd")
const SEPARATOR := "\t"
const OURS := "Uncheese"  # an internal child of the root, which holds the adapter

var nodes := {}  # by key, in the order of the tree
var keys := {}  # by node
var kinds := {}  # by key

var _tree: SceneTree
var _recipes := _Recipes.new()
var _spawned_recipes := {}
var _is_stale := true


func _init(tree: SceneTree) -> void:
	_tree = tree
	tree.tree_changed.connect(_mark_stale)


func refresh() -> void:
	if not _is_stale:
		return
	_is_stale = false
	for table in [nodes, keys, kinds, _spawned_recipes]:
		table.clear()
	_add_children(_tree.root, "")
	if _tree.root.has_node(OURS) and _tree.root.get_node(OURS) not in keys:
		add(_tree.root.get_node(OURS), SEPARATOR + OURS)
	for key: String in nodes:
		if key not in _recipes.by_key:
			_recipes.note(nodes[key], keys)
		if nodes[key].owner == null:
			_spawned_recipes[key] = _recipes.by_key[key]


# Another process can note for itself how to make what a scene file holds, and needs only the rest.
func describe() -> Dictionary:
	refresh()
	var scene: String = keys.get(_tree.current_scene, "")
	return {"keys": nodes.keys(), "recipes": _spawned_recipes, "scene": scene}


# Frees and makes nodes until the tree is as described.
func rebuild(described: Dictionary) -> void:
	refresh()
	var wanted: Array = described.keys
	if nodes.keys() == wanted:
		return
	_recipes.by_key.merge(described.recipes)
	_free_all_but(wanted)
	var missing := wanted.filter(func(key): return key not in nodes)
	for key: String in missing:
		if key not in nodes and key in _recipes.by_key:
			_make(key, key == described.scene)
	if missing:
		_free_all_but(wanted)  # what the new nodes have spawned
		_put_in_order(wanted)
	for key: String in missing:
		if key in nodes and key in _recipes.by_key:
			_recipes.reconnect(key, nodes)
	refresh()


# Gives keys to a node and its children, which need not be in the tree yet.
func add(node: Node, key: String) -> void:
	nodes[key] = node
	keys[node] = key
	kinds[key] = _Kind.of(node)
	if node.get_child_count():
		_add_children(node, key)


func _mark_stale() -> void:
	_is_stale = true


func _add_children(parent: Node, parent_key: String) -> void:
	var counts := {}
	for node in parent.get_children():
		var name := String(node.name)
		if name.begins_with("@") or (node.owner == null and node.scene_file_path):
			var what := node.scene_file_path if node.scene_file_path else node.get_class()
			counts[what] = counts.get(what, 0) + 1
			name = "@%s#%d" % [what, counts[what]]
		add(node, parent_key + SEPARATOR + name)


func _free_all_but(wanted: Array) -> void:
	refresh()
	var others := nodes.duplicate()
	for key in wanted:
		others.erase(key)
	for key in others:
		nodes.erase(key)
		if is_instance_valid(others[key]):
			others[key].free()


func _make(key: String, is_the_scene: bool) -> void:
	var parent := _parent_of(key)
	var node := _recipes.make(key, nodes) if parent else null
	if node == null:
		return
	if is_the_scene:
		node.tree_entered.connect(_tree.set_current_scene.bind(node), CONNECT_ONE_SHOT)
	parent.add_child(node)
	add(node, key)
	for each: String in nodes.keys().filter(func(known): return known not in _recipes.by_key):
		_recipes.note(nodes[each], keys)


# Nodes are processed in their order.
func _put_in_order(wanted: Array) -> void:
	var counts := {}
	for key: String in wanted:
		if key in nodes and key != SEPARATOR + OURS:
			var parent: Node = nodes[key].get_parent()
			counts[parent] = counts.get(parent, -1) + 1
			if nodes[key].get_index() != counts[parent]:
				parent.move_child(nodes[key], counts[parent])


func _parent_of(key: String) -> Node:
	var parent_key := key.left(key.rfind(SEPARATOR))
	return nodes.get(parent_key) if parent_key else _tree.root
