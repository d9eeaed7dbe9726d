// A game for the Unity stand-in, with faults to order. Its first argument names the adapter.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Uncheese;
using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.SceneManagement;
using Random = UnityEngine.Random;

static class Game
{
    public static string[] Options;

    static void Main(string[] options)
    {
        Options = options;
        Debug.isDebugBuild = !options.Contains("release");
        Controls.Load();
        SceneManager.InBuild = new[] { "Assets/First.unity", "Assets/Cave.unity", "Assets/Broken.unity" };
        SceneManager.Populate = path => Hero.Current = new GameObject("Player").AddComponent<Hero>();
        SceneManager.LoadScene("First");
        SceneManager.Populate("Assets/First.unity");
        Type.GetType(options[0]).GetMethod("Connect", BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, null);
        if (GameObject.FindWithTag("uncheese") == null) Console.WriteLine("played as usual");
        else PlayerLoop.Run();
    }
}

class Hero : MonoBehaviour
{
    public static Hero Current;
    public int frames;
    public float roll;
    public Transform target;
    internal readonly HashSet<string> Orders = new HashSet<string>();
    internal readonly List<string> Keys = new List<string>(); // what was down at its Awake, and in each frame
    internal int LastFrame; // of the step

    void Awake()
    {
        roll = Random.value;
        target = new GameObject("Target").transform;
        target.position = new Vector3 { x = 1, y = 2, z = 3 };
        Application.targetFrameRate = 60;
        QualitySettings.vSyncCount = 1;
        Keys.Add(Controls.Down());
        if (SceneManager.GetActiveScene().path == "Assets/Broken.unity") throw new Exception("no floor");
    }

    void Update() => Keys.Add(Controls.Down());

    void LateUpdate()
    {
        roll += Random.value;
        if (++frames != LastFrame) return;
        if (Orders.Contains("trip")) throw new Exception("tripped");
        if (Orders.Contains("leave")) SceneManager.LoadScene("Broken");
        if (Orders.Contains("pause")) Time.timeScale = 0;
    }

    void OnDestroy()
    {
        if (!Orders.Contains("sulk")) return;
        roll = Random.value;
        Time.timeScale = Time.fixedDeltaTime = 0.5f;
        Debug.LogError("sulked");
        Debug.LogFromEngine("a warning from the engine");
        throw new Exception("sulked");
    }
}

class Purse : MonoBehaviour { public int Gold { get; set; } }

class Loot { public int Gems { get; set; } }

class Chest : Loot { public bool IsOpen { get; set; } }

class PlainProbe : Adapter
{
    bool showsObjects;

    static void Connect() => UnityBridge.Serve(new PlainProbe(), restartAfterSeconds: 1);

    public override IEnumerable<string> Actions => new[] { "wait", "trip", "leave", "sulk", "grumble" };

    public override void Reset(int seed, Values setup)
    {
        showsObjects = setup.Get("objects", false);
        if (!setup.Get("refuse", false)) return;
        Debug.LogError("stuck");
        throw new InvalidSetup("inside a wall");
    }

    public override void Step(string action, Values args)
    {
        Hero.Current.Orders.Add(action);
        Hero.Current.LastFrame = Hero.Current.frames + 5;
        if (action == "quit") Application.Quit();
        if (action == "grumble") Debug.LogError("grumbled");
    }

    public override object State()
    {
        Hero hero = Hero.Current;
        if (Game.Options.Contains("clock")) return new { Time.time };
        if (!showsObjects)
            return new { SceneManager.GetActiveScene().path, hero.frames, hero.roll, Time.timeScale, Time.fixedDeltaTime, PlayerLoop.SlowFrames };
        var gone = new GameObject("Gone");
        gone.DestroyNow();
        Purse purse = hero.gameObject.AddComponent<Purse>();
        purse.Gold = 7;
        return new
        {
            hero, purse, place = hero.target, item = hero.target.gameObject, gone = gone.transform,
            body = hero.gameObject.AddComponent<Rigidbody>(), chest = new Chest { Gems = 2, IsOpen = true },
        };
    }
}

class InputProbe : InputAdapter
{
    static void Connect() => UnityBridge.Serve(new InputProbe(), framesPerStep: 2);

    protected override bool UsesGamepad => Game.Options.Contains("gamepad");

    public override void Step(string action, Values args)
    {
        InputSystem.LoseFocus();
        Hero.Current.Orders.Add(args.Get("order", ""));
        Hero.Current.LastFrame = Hero.Current.frames + 2;
        if (args.Get("order", "") == "drive") InputSystem.Actions.ForEach(each => each.enabled = each.actionMap.name == "Car");
        base.Step(action, args);
    }

    public override object State()
    {
        string[] keys = Hero.Current.Keys.ToArray();
        Hero.Current.Keys.Clear();
        return new { keys };
    }
}

static class Controls
{
    static readonly InputActionAsset Asset = new InputActionAsset { name = "Controls" };

    public static void Load()
    {
        InputSystem.AddDevice<Keyboard>();
        if (Game.Options.Contains("fixed")) InputSystem.settings.updateMode = InputSettings.UpdateMode.ProcessEventsInFixedUpdate;
        if (Game.Options.Contains("unbound")) return;
        Resources.Loaded.Add(Asset);
        Add("Player", "Move", "<Gamepad>/leftStick", "2DVector", "Left=<Keyboard>/a", "Right=<Keyboard>/d");
        Add("Player", "Jump", "<Gamepad>/buttonSouth", "<Keyboard>/space");
        Add("Player", "Fire", "<Mouse>/leftButton");
        Add("Player", "Look", "<Mouse>/delta");
        Add("Player", "Lean", "<Gamepad>/dpad/x");
        Add("Player", "Save", "OneModifier", "modifier=<Keyboard>/ctrl", "binding=<Keyboard>/s");
        Add("Player", "Skip", "<Keyboard>/anyKey");
        Add("Car", "Jump", "<Keyboard>/q");
        Add("Car", "Honk", "<Keyboard>/f");
        Add("UI", "Submit", "<Keyboard>/enter");
    }

    // As a PlayerInput does, it listens only to the first device of each kind.
    public static string Down() => string.Join(" ", InputSystem.Devices
        .GroupBy(device => device.GetType()).SelectMany(kind => kind.First().State).Where(button => button.Value > 0)
        .Select(button => button.Key.name + (button.Value < 1 ? $"={button.Value * 100:0}%" : "")).OrderBy(name => name));

    static void Add(string map, string name, params string[] bindings)
    {
        var action = new InputAction
        {
            name = name,
            actionMap = new InputActionMap { name = map },
            enabled = map != "Car",
            bindings = bindings.Select(text => new InputBinding
            {
                name = text.Split('=').First(),
                effectivePath = text.Split('=').Last(),
                isComposite = !text.Contains("<"),
                isPartOfComposite = text.Contains("="),
            }).ToArray(),
        };
        Asset.Actions.Add(action);
        InputSystem.Actions.Add(action);
    }
}
