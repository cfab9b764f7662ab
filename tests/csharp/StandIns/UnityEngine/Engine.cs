using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public class Object
    {
        public string name { get; set; }
        public bool TestIsDestroyed { get; private set; }
        public static void Destroy(Object obj) => obj.TestIsDestroyed = true;
        public static void DestroyImmediate(Object obj) => obj.TestIsDestroyed = true;
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public class MonoBehaviour : Object { }

    // These share their names with Keel's or the sample's, as they do in Unity.
    public abstract class Subsystem { }
    public sealed class Terrain { }
    public static class Random { }

    public struct Hash128
    {
        public string TestSource { get; private set; }
        public static Hash128 Compute(string data) => new Hash128 { TestSource = data };
    }

    public sealed class SerializeField : Attribute { }
    public sealed class HideInInspector : Attribute { }

    public enum RuntimeInitializeLoadType
    {
        AfterSceneLoad, BeforeSceneLoad, AfterAssembliesLoaded, BeforeSplashScreen,
        SubsystemRegistration
    }

    [AttributeUsage(AttributeTargets.Method)]
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute() { }
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) => this.loadType = loadType;
        public RuntimeInitializeLoadType loadType { get; }
    }

    public static class Application
    {
        public static event Action quitting;
        public static bool isPlaying => TestIsPlaying;
        public static bool isEditor => TestIsEditor;
        public static bool runInBackground { get; set; }
        public static string persistentDataPath => System.IO.Directory.GetCurrentDirectory();
        public static bool TestIsPlaying, TestIsEditor;
        public static int TestQuitListeners => quitting?.GetInvocationList().Length ?? 0;
        public static void TestQuit() => quitting?.Invoke();
    }

    public static class Time
    {
        public static float deltaTime => TestDeltaTime;
        public static float fixedDeltaTime { get; set; } = 0.02f;
        public static int frameCount => TestFrameCount;
        public static float TestDeltaTime;
        public static int TestFrameCount;
    }

    public static class Debug
    {
        public static readonly List<string> TestConsole = new List<string>();
        public static void Log(object message) => TestConsole.Add($"log: {message}");
        public static void LogWarning(object message) => TestConsole.Add($"warning: {message}");
        public static void LogError(object message) => TestConsole.Add($"error: {message}");
        public static void LogException(Exception exception) => TestConsole.Add($"exception: {exception.Message}");
    }

    public static class Resources
    {
        public static readonly Dictionary<string, Object> TestAssets = new Dictionary<string, Object>();
        public static T Load<T>(string path) where T : Object =>
            TestAssets.TryGetValue(path, out Object asset) ? asset as T : null;
    }
}

namespace UnityEngine.Assemblies
{
    // From Unity 6000.4.
    public static class CurrentAssemblies
    {
        public static IReadOnlyList<System.Reflection.Assembly> GetLoadedAssemblies() =>
            AppDomain.CurrentDomain.GetAssemblies();
    }
}

namespace UnityEngine.Scripting
{
    [AttributeUsage(AttributeTargets.Assembly)]
    public class AlwaysLinkAssemblyAttribute : Attribute { }
}

namespace AOT
{
    [AttributeUsage(AttributeTargets.Method)]
    public class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}
