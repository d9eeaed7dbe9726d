extends RefCounted
# Says in a state what is open on the screen, which numbers it shows, and what nested scenes hold.

const _Census = preload("census.gd")
const _Names = preload("names.gd")
const _Screen = preload("screen.gd")
const _Variables = preload("variables.gd")
const MOST_LABELS := 32
const MOST_ALIKE := 3  # labels with one name
const LONGEST_LABEL := 60  # a longer text is a story, and no gauge
const MOST_SCENES := 24

static var _number := RegEx.create_from_string(r"-?\d+(?:,\d{3})*(?:\.\d+)?")
static var _markup := RegEx.create_from_string(r"\[[^\]]*\]")


# Returns the names of the panels that hold these controls.
static func screen_of(targets: Array) -> String:
	var names := {}
	var parents := {}
	for target in targets:
		var node: Node = target.node.get_parent() if target.node is Control else null
		while node and node not in parents:
			parents[node] = true
			if node.get_script() or node.scene_file_path or node is Window or _is_a_menu(node):
				names[_Names.of_node(node)] = true
				break
			node = node.get_parent()
	var sorted := names.keys()
	sorted.sort()
	return ", ".join(sorted)


# Returns the first number in each label, and the value of each bar.
static func labels_on(screen: _Screen) -> Dictionary:
	var numbers := {}
	for control in screen.controls:
		var number = _number_on(control)
		if number != null:
			var name := _Names.of_node(control).replace(" ", "")
			for count in MOST_ALIKE:
				var key := name + "_%d" % (count + 1) if count else name
				if key not in numbers:
					numbers[key] = number
					break
			if numbers.size() >= MOST_LABELS:
				break
	return numbers


# Returns, for each scene that is nested, how many there are and the variables of the oldest.
static func nested_in(census: _Census, known: Array) -> Dictionary:
	var scenes := {}
	for alike: Dictionary in census.scenes.values():
		for node: Node in alike:
			if node.get_script() and node not in known and _is_in_play(node):
				var values := _Variables.own_numbers_of(node)
				values.merge({"count": alike.size()})
				scenes.merge({_Names.of_file(node.scene_file_path): values})
			break
		if scenes.size() >= MOST_SCENES:
			break
	return scenes


static func _is_a_menu(node: Node) -> bool:
	return node.process_mode in [Node.PROCESS_MODE_WHEN_PAUSED, Node.PROCESS_MODE_ALWAYS]


static func _is_in_play(node: Node) -> bool:
	var is_hidden: bool = node.has_method("is_visible_in_tree") and not node.is_visible_in_tree()
	return not is_hidden and node.get_parent() != node.get_tree().root


static func _number_on(control: Control) -> Variant:
	if control is ProgressBar or control is TextureProgressBar:
		return control.value
	if not (control is Label or control is RichTextLabel) or control.text.length() > LONGEST_LABEL:
		return null
	var text: String = control.text if control is Label else _markup.sub(control.text, "", true)
	var found := _number.search(text)
	if found == null:
		return null
	var digits := found.get_string().replace(",", "")
	return digits.to_float() if "." in digits or digits.length() > 15 else digits.to_int()
