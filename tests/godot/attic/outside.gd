extends Node

var results := {}


func _physics_process(_delta: float) -> void:
	if Input.is_action_just_pressed("reach"):
		_reach_out(OS.get_environment("ATTIC_SERVER"), OS.get_environment("ATTIC_PROGRAM"))


func _reach_out(server: String, program: String) -> void:
	var output := []
	var status := OS.execute(program, [], output)
	var is_started := OS.create_process(program, []) > 0 != false
	results = {"status": status, "output": output[0], "is_started": is_started}
	results.link = OS.shell_open(server)
	OS.shell_open.bind(server).call()
	OS.call("shell_show_in_file_manager", program)
	results.uri = $Link.uri

	var client := HTTPClient.new()
	var error := client.connect_to_host("127.0.0.1", server.get_slice(":", 2).to_int())
	results.client = client.get_status() if error == OK else -1
	$Request.use_threads = true
	$Request.request(server)
	results.request = (await $Request.request_completed)[0]
	results.frame = Engine.get_physics_frames()
