extends RefCounted
# Reads the scripts of nodes, whose words hint at what a node is for.

static var _texts := {}  # by script


static func of(object: Object) -> String:
	return _text_of(object.get_script())


static func of_branch(node: Node) -> String:
	return of(node) + "".join(node.find_children("*", "", true, false).map(of))


static func above(node: Node) -> String:
	return of(node.get_parent()) + above(node.get_parent()) if node.get_parent() else ""


static func _text_of(script: Script) -> String:
	if script and script not in _texts:
		var is_csharp := script.resource_path.get_extension() == "cs"
		var own := (
			FileAccess.get_file_as_string(script.resource_path) if is_csharp else script.source_code
		)
		_texts[script] = own + _text_of(script.get_base_script())
	return _texts.get(script, "")
