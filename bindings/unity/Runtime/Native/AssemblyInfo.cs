#nullable enable
using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Keel.Api")]
[assembly: InternalsVisibleTo("Keel.Unity")]
[assembly: InternalsVisibleTo("Keel.Tests")]
