extends RefCounted
# Names nodes as a person would, in a way that is the same on every run and wherever they are.

const _Kind = preload("../snapshots/kind.gd")
const LONGEST := 32
const MOST_KNOWN := 8192
const TITLES: Array[StringName] = [&"display_name", &"title", &"name", &"id"]

static var _numbers := RegEx.create_from_string(r"[-+$]?\d[\d.,:/%]*")
static var _clutter := RegEx.create_from_string(r'\[[^\]]*\]|[\x00-\x1f"()\[\]{};+]')
static var _spaces := RegEx.create_from_string(r"\s+")
static var _letter := RegEx.create_from_string(r"\p{L}")
static var _known := {}  # names by node, and by text


# Returns a node's name without numbers, and one with the numbers that its text has.
static func of_thing(node: Node) -> PackedStringArray:
	var text := _text_on(node)
	if text:
		return quoted(text)
	var scene := node if node.scene_file_path or node.owner == null else node.owner
	var title := _title_of(scene) if scene.get_parent() != node.get_tree().root else ""
	var own := of_node(node)
	if title:
		own = title if own == of_node(scene) else "%s of %s" % [own, title]
	return [own, own]


static func quoted(text: String) -> PackedStringArray:
	if text not in _known:
		var whole := _tidy(_clutter.sub(text, " ", true))
		var bare := _tidy(_numbers.sub(whole, " ", true))
		whole = whole if whole else _tidy(text.replace('"', "'"))
		var short := bare if _letter.search(bare) else whole
		_remember(text, PackedStringArray(['"%s"' % short, '"%s"' % whole]))
	return _known[text]


# Returns the name that the game's makers gave a node, or the nearest one above it.
static func of_node(node: Node) -> String:
	var key := [node.get_instance_id(), node.name]
	if key not in _known:
		_remember(key, _work_out(node))
	return _known[key]


static func of_file(path: String) -> String:
	if [path] not in _known:
		_remember([path], path.get_file().get_basename().to_pascal_case())
	return _known[[path]]


static func _remember(key: Variant, name: Variant) -> void:
	if _known.size() > MOST_KNOWN:  # a counter makes a new text in every frame
		_known.clear()
	_known[key] = name


static func _work_out(node: Node) -> String:
	var name := String(node.name)
	if node.scene_file_path and (node.owner == null or "@" in name):
		return of_file(node.scene_file_path)
	var bare := name.rstrip("0123456789_ ")
	if "@" in name or bare.is_empty() or ClassDB.class_exists(bare):
		var script: Script = node.get_script()
		if node.owner == null and script and script.resource_path:
			return of_file(script.resource_path)
		var parent := node.get_parent()
		return of_node(parent) if parent and parent.get_parent() else node.get_class()
	return bare


static func _tidy(text: String) -> String:
	return _spaces.sub(text, " ", true).strip_edges().left(LONGEST).rstrip(" :-,")


# Returns a button's own text, or that of the first label on a control, such as a card's title.
static func _text_on(node: Node) -> String:
	if (node is Button or node is LinkButton) and node.text.strip_edges():
		return node.text
	if node is Label and _letter.search(node.text) and node.text.length() <= LONGEST:
		return node.text
	if node is BaseButton or (node is Control and node.scene_file_path and not node is Range):
		for label: Label in node.find_children("", "Label", true, false).slice(0, 4):
			if label.is_visible_in_tree() and _letter.search(label.text):
				return label.text if label.text.length() <= LONGEST else ""
	return ""


# Returns the name in the data that a scene shows, such as the resource of a card.
static func _title_of(scene: Node) -> String:
	for variable in _Kind.of(scene).references:
		var data = scene.get(variable)
		if typeof(data) == TYPE_OBJECT and is_instance_valid(data) and data is Resource:
			var stored: Array = _Kind.of(data).stored if data.get_script() else []
			for key in TITLES:
				var title = data.get(key) if key in stored else null
				if (title is String or title is StringName) and title:
					return quoted(title)[0].trim_prefix('"').trim_suffix('"')
	return ""
