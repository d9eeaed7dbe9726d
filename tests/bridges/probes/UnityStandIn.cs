// The parts of UnityEngine that the bridge calls, behaving as Unity's manual describes them.
// It shows that the bridge orders its work rightly, and nothing about Unity itself.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine.SceneManagement;

namespace UnityEngine
{
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute { }

    public class DefaultExecutionOrder : Attribute
    {
        public readonly int Order;
        public DefaultExecutionOrder(int order) { Order = order; }
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3 normalized => this;
    }

    // A destroyed object equals null, and throws when it is used.
    public class Object
    {
        internal bool IsDestroyed;
        string text;

        public string name { get { return Alive(text); } set { text = value; } }
        protected T Alive<T>(T value) { if (IsDestroyed) throw new NullReferenceException("destroyed"); return value; }
        static object OrNull(Object item) => item?.IsDestroyed == false ? item : null;
        public static bool operator ==(Object one, Object other) => OrNull(one) == OrNull(other);
        public static bool operator !=(Object one, Object other) => !(one == other);
        public override bool Equals(object other) => this == other as Object;
        public override int GetHashCode() => base.GetHashCode();
        public static void DontDestroyOnLoad(GameObject target) => target.IsKept = true;
    }

    public class ScriptableObject : Object { }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
    }

    public class MonoBehaviour : Component { }

    public class Rigidbody : Component { }

    public class Transform : Component, IEnumerable
    {
        Vector3 place;
        public Vector3 position { get { return Alive(place); } set { place = value; } }
        public Vector3 eulerAngles { get; set; }
        public Vector3 localScale { get; set; } = new Vector3 { x = 1, y = 1, z = 1 };
        public IEnumerator GetEnumerator() => new Transform[0].GetEnumerator(); // its children
    }

    public class GameObject : Object
    {
        internal static readonly List<GameObject> All = new List<GameObject>();
        internal readonly List<Component> Components = new List<Component>();
        internal bool IsKept;

        public GameObject(string name)
        {
            this.name = name;
            All.Add(this);
            transform = AddComponent<Transform>();
        }

        public Transform transform { get; }
        public bool activeInHierarchy => Alive(true);
        public static GameObject FindWithTag(string tag) => All.Find(each => each.name == tag);

        public T AddComponent<T>() where T : Component, new()
        {
            var component = new T { gameObject = this, name = name };
            Components.Add(component);
            PlayerLoop.Call(component, "Awake");
            return component;
        }

        public void DestroyNow()
        {
            Components.ForEach(component => PlayerLoop.Call(component, "OnDestroy"));
            Components.ForEach(component => component.IsDestroyed = true);
            IsDestroyed = All.Remove(this);
        }
    }

    public static class Resources
    {
        public static readonly List<Object> Loaded = new List<Object>();
        public static T[] FindObjectsOfTypeAll<T>() => Loaded.OfType<T>().ToArray();
    }

    public static class Time
    {
        public static float fixedDeltaTime = 0.02f, captureDeltaTime, timeScale = 1;
        public static double timeAsDouble, fixedUnscaledTimeAsDouble;
        public static float time => (float)timeAsDouble;
    }

    public static class QualitySettings { public static int vSyncCount = 1; }

    public static class Random
    {
        static System.Random generator = new System.Random();
        public static void InitState(int seed) => generator = new System.Random(seed);
        public static float value => (float)generator.NextDouble();
    }

    public enum LogType { Error, Assert, Warning, Log, Exception }

    public interface ILogHandler
    {
        void LogFormat(LogType type, Object context, string format, params object[] args);
        void LogException(Exception exception, Object context);
    }

    public class Logger : ILogHandler
    {
        public ILogHandler logHandler;
        public Logger() { logHandler = this; }
        public void LogException(Exception error, Object context) => LogFormat(LogType.Exception, context, "Exception: {0}", error.Message);

        public void LogFormat(LogType type, Object context, string format, params object[] args)
        {
            Console.WriteLine(format, args);
            Application.logMessageReceived?.Invoke(string.Format(format, args), "", type);
        }
    }

    public static class Debug
    {
        public static readonly Logger unityLogger = new Logger();
        public static bool isDebugBuild;
        public static void LogError(string text) => unityLogger.logHandler.LogFormat(LogType.Error, null, "{0}", text);
        public static void LogWarning(string text) => unityLogger.logHandler.LogFormat(LogType.Warning, null, "{0}", text);

        // The engine's own errors pass no handler.
        public static void LogFromEngine(string text) => unityLogger.LogFormat(LogType.Error, null, "{0}", text);
    }

    public static class Application
    {
        public static int targetFrameRate;
        public static bool runInBackground;
        public static Action<string, string, LogType> logMessageReceived;
        public static void Quit() => PlayerLoop.IsOver = true;
    }

    public static class PlayerLoop
    {
        const BindingFlags Any = BindingFlags.NonPublic | BindingFlags.Public | BindingFlags.Instance;
        public static Action BeforeFixedUpdate, BeforeUpdate; // for the Input System
        public static bool IsOver;
        public static int SlowFrames; // that would have waited for the clock

        public static void Run()
        {
            while (!IsOver)
            {
                if (Time.captureDeltaTime == 0 || QualitySettings.vSyncCount > 0 || Application.targetFrameRate > 0) SlowFrames++;
                Time.timeAsDouble += Time.captureDeltaTime * Time.timeScale;
                SceneManager.FinishLoading();
                if (Time.timeScale > 0)
                {
                    Time.fixedUnscaledTimeAsDouble += Time.fixedDeltaTime;
                    BeforeFixedUpdate?.Invoke();
                }
                BeforeUpdate?.Invoke();
                CallAll("Update");
                CallAll("LateUpdate");
            }
            CallAll("OnApplicationQuit");
            GameObject.All.ToList().ForEach(each => each.DestroyNow());
        }

        static void CallAll(string method)
        {
            var scripts = GameObject.All.SelectMany(each => each.Components)
                .OrderBy(script => script.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.Order ?? 0);
            foreach (Component script in scripts.ToArray()) Call(script, method);
        }

        // Unity logs a script's exception, and plays on.
        internal static void Call(Component script, string method)
        {
            try { script.GetType().GetMethod(method, Any)?.Invoke(script, null); }
            catch (TargetInvocationException error) { Debug.unityLogger.logHandler.LogException(error.InnerException, script); }
        }
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        internal int Handle;
        public string path;
        public bool isLoaded => SceneManager.Scenes.IndexOf(this) == 0;
        public bool IsValid() => SceneManager.Scenes.Contains(this);
    }

    public static class SceneUtility
    {
        public static string GetScenePathByBuildIndex(int index) => SceneManager.InBuild[index];
    }

    public static class SceneManager
    {
        internal static readonly List<Scene> Scenes = new List<Scene>(); // the loaded one, then those that wait
        static int handles;
        public static string[] InBuild;
        public static Action<string> Populate;
        public static event Action<Scene> sceneUnloaded;

        public static int sceneCount => Scenes.Count;
        public static int sceneCountInBuildSettings => InBuild.Length;
        public static Scene GetActiveScene() => Scenes[0];
        public static Scene GetSceneAt(int index) => Scenes[index];

        // The scene loads with the next frame. A wrong name throws nothing.
        public static void LoadScene(string name)
        {
            string path = Array.Find(InBuild, each => each == name || each.EndsWith($"/{name}.unity"));
            if (path == null) Debug.LogFromEngine($"Scene '{name}' couldn't be loaded");
            else Scenes.Add(new Scene { path = path, Handle = ++handles });
        }

        internal static void FinishLoading()
        {
            while (Scenes.Count > 1)
            {
                GameObject.All.FindAll(each => !each.IsKept).ForEach(each => each.DestroyNow());
                Scene old = Scenes[0];
                Scenes.RemoveAt(0);
                sceneUnloaded?.Invoke(old);
                Populate(Scenes[0].path);
            }
        }
    }
}

namespace UnityEditor
{
    public static class EditorApplication { public static bool isPlaying; }
}
