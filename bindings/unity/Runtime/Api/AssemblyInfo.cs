#nullable enable
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Keel.Unity")]
[assembly: InternalsVisibleTo("Keel.Unity.Editor")]
[assembly: InternalsVisibleTo("Keel.Tests")]
