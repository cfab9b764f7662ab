#nullable enable
using System.Runtime.CompilerServices;
using UnityEngine.Scripting;

// No scene refers to this assembly, so the linker would strip it with its start-up hooks.
[assembly: AlwaysLinkAssembly]
[assembly: InternalsVisibleTo("Keel.Unity.Editor")]
[assembly: InternalsVisibleTo("Keel.Tests")]
